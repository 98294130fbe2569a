services:
  stepgate:
    build: .
    # On loopback only, for a gateway on this host to reach. It is the gateway that brings TLS.
    ports: ['127.0.0.1:3000:3000']
    volumes: ['data:/data']
    environment: &environment
      STEPGATE_ADMIN_KEY: ${STEPGATE_ADMIN_KEY:?Set it to a long random key, such as that of openssl rand -hex 32}
      # Each of these is passed on only if it is set.
      OPENAI_API_KEY:
      ANTHROPIC_API_KEY:
      GEMINI_API_KEY:
      STEPGATE_MODEL:
      STEPGATE_LOG_LEVEL:
      OTEL_EXPORTER_OTLP_ENDPOINT:
    # Stepgate gives calls in flight 8 s, and then its MCP servers up to 4 s.
    stop_grace_period: 15s
    restart: unless-stopped

  # `docker compose --profile cluster up gateway` starts those below. See docs/cluster.md.
  stepgate-1: &instance
    profiles: [cluster]
    build: { context: ., args: { WITH_TEMPORAL: 'true' } }
    environment:
      <<: *environment
      STEPGATE_CONFIG: config/cluster/stepgate.yaml
      STEPGATE_DATABASE: ''
      PGPASSWORD: &password ${POSTGRES_PASSWORD:-stepgate}
    depends_on:
      postgres: { condition: service_healthy }
      temporal: { condition: service_healthy }
    stop_grace_period: 15s
    restart: unless-stopped

  stepgate-2: *instance

  postgres:
    profiles: [cluster]
    image: postgres:17
    environment: { POSTGRES_USER: stepgate, POSTGRES_PASSWORD: *password }
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck: { test: [CMD, pg_isready, --host, 127.0.0.1], interval: 2s, retries: 30 }

  # It keeps nothing. After a restart, executions are started again from PostgreSQL.
  temporal:
    profiles: [cluster]
    image: temporalio/temporal
    command: [server, start-dev, --ip, 0.0.0.0]
    healthcheck: { test: [CMD, temporal, operator, cluster, health], interval: 2s, retries: 30 }

  gateway:
    profiles: [cluster]
    image: nginx:stable
    ports: ['127.0.0.1:8080:8080']
    volumes: ['./config/cluster/nginx.conf:/etc/nginx/conf.d/default.conf:ro']
    depends_on: [stepgate-1, stepgate-2]

volumes:
  data:
  postgres:
