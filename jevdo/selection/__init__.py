"""From a request to the Actions it means."""
