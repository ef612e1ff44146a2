"""What jev knows about other programs: tables in TOML, and lookups into them."""
