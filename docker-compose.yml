services:
  stepgate:
    build: .
    # On loopback only, for a gateway on this host to reach. It is the gateway that brings TLS.
    ports: ['127.0.0.1:3000:3000']
    volumes: ['data:/data']
    environment:
      STEPGATE_ADMIN_KEY: ${STEPGATE_ADMIN_KEY:?Set it to a long random key, such as that of openssl rand -hex 32}
      # Each of these is passed on only if it is set.
      OPENAI_API_KEY:
      ANTHROPIC_API_KEY:
      GEMINI_API_KEY:
      STEPGATE_MODEL:
      STEPGATE_LOG_LEVEL:
      OTEL_EXPORTER_OTLP_ENDPOINT:
    # Stepgate gives calls in flight 8 s.
    stop_grace_period: 12s
    restart: unless-stopped

volumes:
  data:
