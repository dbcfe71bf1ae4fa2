"""The sandbox shop. It knows nothing of Sayso, which reaches it as it would any REST API."""
