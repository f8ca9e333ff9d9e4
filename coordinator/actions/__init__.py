"""What people can ask for. The command line and the HTTP API are thin layers over these."""
