"""Running the services of docker-compose.yml without Docker. Not part of the package."""
