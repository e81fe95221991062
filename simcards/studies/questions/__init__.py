"""Questions: TOML study files, the built-in ones among them, answered in words."""
