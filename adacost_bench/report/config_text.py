"""A run's config as YAML, for resolved-config.yaml and for the page."""

from typing import Any

import yaml


def config_text(config: dict[str, Any]) -> str:
    text = yaml.dump(config, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    return f"# The config with every default. It runs as it is.\n{text}"


class _Dumper(yaml.SafeDumper):
    def text(self, value: str) -> Any:
        # PyYAML would leave `1e3` bare, which YAML 1.2 reads as a number.
        style = None if value[:1].isalpha() and value.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)


_Dumper.add_representer(str, _Dumper.text)
