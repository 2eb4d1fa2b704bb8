"""What keeps the services on this machine: loopback servers, and no telemetry."""
