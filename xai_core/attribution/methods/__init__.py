"""Attribution methods, and their registry."""

from xai_core.attribution.methods.attention import Attention, AttentionRollout
from xai_core.attribution.methods.base import Method
from xai_core.attribution.methods.gradient_shap import GradientShap
from xai_core.attribution.methods.integrated_gradients import IntegratedGradients
from xai_core.attribution.methods.kernel_shap import KernelShap
from xai_core.attribution.methods.leave_one_out import LeaveOneOut
from xai_core.attribution.methods.lime import Lime
from xai_core.attribution.methods.plain_kernel_shap import PlainKernelShap
from xai_core.attribution.methods.shapley_sampling import ShapleySampling
from xai_core.base.errors import XaiError

DEFAULT_METHOD = "kernel_shap"
METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        KernelShap(),
        LeaveOneOut(),
        ShapleySampling(),
        Lime(),
        PlainKernelShap(),
        IntegratedGradients(),
        GradientShap(),
        Attention(),
        AttentionRollout(),
    )
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise XaiError(f"There is no method “{name}”. Choose one of: {', '.join(METHODS)}.")
    return METHODS[name]
