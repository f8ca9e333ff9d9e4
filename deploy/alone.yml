# The smallest deployment: one container with one volume. See docs/production.md.
name: viewcone-alone

services:
  serve:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local # it rotates
    init: true
    read_only: true
    tmpfs: [/tmp]
    # The store, and beside it compiled code and downloads.
    volumes: ["home:/home/viewcone"]
    ports: ["127.0.0.1:${SERVE_PORT:-8000}:8000"]
    environment:
      VIEWCONE_STORE: /home/viewcone/store
    command: [viewcone, serve, --host, 0.0.0.0]
    healthcheck:
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8000/healthz"]
      interval: 5s
      timeout: 5s
      retries: 6
      start_period: 1m

volumes:
  home:
