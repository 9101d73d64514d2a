# DACAP_PUBLIC_URL=https://ratings.example.org docker compose -f deploy/compose.yaml up -d
name: dacap

services:
  dacap:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    init: true
    restart: unless-stopped
    stop_grace_period: 20s
    environment:
      DACAP_PUBLIC_URL: ${DACAP_PUBLIC_URL:?Set it to the https address of this machine}
      # Each of these is passed on if it is set.
      DACAP_ALLOWED_HOSTS:
      DACAP_SECRET_KEY:
      DACAP_DEVICE:
      DACAP_PROLIFIC_TOKEN:
      DACAP_PROLIFIC_URL:
      DATABASE_URL:
      DACAP_REDIS_URL:
      DACAP_S3_BUCKET:
      DACAP_S3_ENDPOINT:
      AWS_DEFAULT_REGION:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
    volumes:
      - data:/data
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")
      start_period: 60s

  caddy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DACAP_PUBLIC_URL: ${DACAP_PUBLIC_URL}
      DACAP_UPSTREAM: dacap:8000
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  data:
  certificates:
