"""LoRA adapters on the served model: one for a whole profile, or a soup of those for its preferences."""

from typing import Any

from peft import PeftModel
from safetensors import SafetensorError

from steering.folder import Folder, damaged
from steering.models import Model
from steering.names import Method, ModelName
from steering.preferences import Profile, spell


class Adapters:
    """They change `writer` in place, so choose one before each use of it."""

    def __init__(self, writer: Model, folder: Folder, profiles: list[Profile]) -> None:
        self.network: Any = writer.network
        self._chosen: str | None = None
        for profile in profiles:
            self._load(folder, profile)
        for profile in profiles:
            if len(profile) > 1:
                self._add_soup(profile)
        self.network.eval()

    def choose(self, name: ModelName) -> None:
        adapter = adapter_for(name)
        if adapter == self._chosen:  # Changing walks the whole model.
            return
        self._chosen = adapter
        if adapter:
            self.network.base_model.enable_adapter_layers()
            self.network.set_adapter(adapter, inference_mode=True)
        else:
            self.network.base_model.disable_adapter_layers()

    def _load(self, folder: Folder, profile: Profile) -> None:
        path = folder.adapter(profile)
        if not (path / "adapter_model.safetensors").exists():  # peft would take the path for a name on the hub.
            raise damaged(path)
        options = {"adapter_name": spell(profile), "autocast_adapter_dtype": False}
        try:
            if isinstance(self.network, PeftModel):
                self.network.load_adapter(path, **options)
            else:
                self.network = PeftModel.from_pretrained(self.network, path, **options)
        except (SafetensorError, ValueError):
            raise damaged(path) from None

    def _add_soup(self, profile: Profile) -> None:
        """Set side by side, their changes to the weights are averaged. Averaging their factors would not do that."""
        shares = [1 / len(profile)] * len(profile)
        soup = adapter_for(ModelName(Method.SOUP, profile))
        self.network.add_weighted_adapter(list(profile), shares, soup, combination_type="cat")


def adapter_for(name: ModelName) -> str:
    """Empty if it uses none. For one preference, the soup is the tuned adapter."""
    if name.method is Method.SOUP and len(name.profile) > 1:
        return f"soup+{spell(name.profile)}"
    if name.method in (Method.SOUP, Method.TUNED):
        return spell(name.profile)
    return ""
