"""The one formula language of costs, derived columns, rules and overrides."""
