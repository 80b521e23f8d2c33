image: ghcr.io/acme/web:1.4.3
