services:
  stepgate:
    build: .
    # On loopback only: whoever can reach this port can do anything.
    ports: ['127.0.0.1:3000:3000']
    volumes: ['data:/data']
    # Each is passed on only if it is set.
    environment: [OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY, STEPGATE_MODEL, STEPGATE_LOG_LEVEL]
    # Stepgate gives calls in flight 8 s.
    stop_grace_period: 12s
    restart: unless-stopped

volumes:
  data:
