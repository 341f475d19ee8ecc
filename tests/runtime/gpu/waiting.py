"""An extension of vLLM's worker."""

from vllm.model_executor.model_loader.reload.layerwise import get_layerwise_info


class Waiting:
    def waiting_layers(self):
        """Those for which vLLM holds back tensors during an update."""
        return [name for name, layer in self.get_model().named_modules() if get_layerwise_info(layer).loaded_weights]
