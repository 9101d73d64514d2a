"""The LSTM recurrence over packed rows, for both networks.

The caller works out whatever does not depend on the previous output, for all steps at once. That
leaves h W in the loop, or SCN's ((h W) * scale) mix. The backward pass is written out because
autograd would form each weight's whole gradient at every step; here it is one product at the end.

Gates lie in the order output, input, forget, candidate. A state is an output, then a cell.
"""

from typing import Any

import torch
from torch import Tensor

from captioning.networks.models.packing import Steps, sum_into


def matmul_type(like: Tensor) -> torch.dtype:
    """The precision for matrix products. States and sums keep that of the weights."""
    device = like.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else like.dtype


def by_gate(rows: Tensor) -> Tensor:
    """View (rows, 4 × size) as (4, rows, size)."""
    return torch.unflatten(rows, 1, (4, -1)).transpose(0, 1)


def mix_gates(factors: Tensor, mix: Tensor) -> Tensor:
    """Multiply each gate's part of (rows, 4 × m) by its own matrix in (4, m, n)."""
    return torch.bmm(by_gate(factors), mix).transpose(0, 1).flatten(1)


def lstm_step(gates: Tensor, state: Tensor) -> Tensor:
    """The next state, from the gates before their activations."""
    show, write, keep, candidate = gates.chunk(4, 1)
    cell = keep.sigmoid() * state.chunk(2, 1)[1] + write.sigmoid() * candidate.tanh()
    return torch.cat([show.sigmoid() * cell.tanh(), cell], 1)


def run_lstm(
    inputs: Tensor,
    steps: Steps,
    weight: Tensor,
    first: Tensor | None = None,
    scale: Tensor | None = None,
    mix: Tensor | None = None,
) -> Tensor:
    """Every row's state, (rows, 2H).

    `inputs` (rows, 4H) is the rest of the gates' sums. `weight` is (H, 4H), or (H, 4F) with
    `scale` (rows, 4F) and `mix` (4, F, H). The first states are zero unless they are given.
    Rows past those of `steps` are filler, and give zeros.
    """
    if first is None:
        first = weight.new_zeros(steps.sizes[0], 2 * len(weight))
    states: Tensor = _Recurrence.apply(inputs, first, weight, scale, mix, steps)  # type: ignore[no-untyped-call]
    return states


def _add_product(total: Tensor, left: Tensor, right: Tensor) -> None:
    if total.dtype == right.dtype:
        total.addmm_(left, right)
    else:
        total += left.to(right.dtype) @ right


class _Recurrence(torch.autograd.Function):
    """Each tensor is split into its steps once: in so tight a loop, even slicing is costly."""

    @staticmethod
    def forward(
        ctx: Any,
        inputs: Tensor,
        first: Tensor,
        weight: Tensor,
        scale: Tensor | None,
        mix: Tensor | None,
        steps: Steps,
    ) -> Tensor:
        fast, size, rows = matmul_type(weight), len(weight), len(inputs)
        gates = inputs.to(weight.dtype, copy=True)
        before, after, squashed = (weight.new_empty(rows, n * size) for n in (2, 2, 1))
        weight = weight.to(fast)
        factors, scaled = weight.new_empty(2, rows, 0 if mix is None else weight.shape[1])
        if scale is not None and mix is not None:
            scale, mix = scale.to(fast), mix.to(fast)
            scales = steps.split(scale)

        parents, old, new, tanh_cell, factor, product = map(
            steps.split, (steps.parents, before, after, squashed, factors, scaled)
        )
        old_output, old_cell, new_output, new_cell = map(
            steps.split, (*before.chunk(2, 1), *after.chunk(2, 1))
        )
        sums, sigmoids, show, write, keep, candidate = map(
            steps.split, (gates, gates[:, : 3 * size], *gates.chunk(4, 1))
        )
        for each in (old, new, tanh_cell, factor, product):
            each[-1].zero_()
        for t in range(len(steps.sizes)):
            torch.index_select(new[t - 1] if t else first, 0, parents[t], out=old[t])
            if mix is None:
                _add_product(sums[t], old_output[t], weight)
            else:
                torch.mm(old_output[t].to(fast), weight, out=factor[t])
                torch.mul(factor[t], scales[t], out=product[t])
                by_gate(sums[t]).add_(torch.bmm(by_gate(product[t]), mix))
            sigmoids[t].sigmoid_()
            cell = torch.mul(keep[t], old_cell[t], out=new_cell[t])
            cell.addcmul_(write[t], candidate[t].tanh_())
            torch.mul(show[t], torch.tanh(cell, out=tanh_cell[t]), out=new_output[t])

        ctx.steps, ctx.firsts = steps, len(first)
        ctx.save_for_backward(gates, before, squashed, weight, scale, mix, factors, scaled)
        return after

    @staticmethod
    def backward(ctx: Any, *given: Tensor) -> tuple[Tensor | None, ...]:
        gates, before, squashed, weight, scale, mix, factors, scaled = ctx.saved_tensors
        steps, fast, size = ctx.steps, weight.dtype, len(weight)
        old_outputs, old_cells = before.chunk(2, 1)
        # In place, the loop turns each gate's slope into its gradient, and the gradient of each
        # row's state into that of the state that it started from.
        d_gates, cell_slopes = _slopes(gates, old_cells, squashed)
        d_states = given[0].clone(memory_format=torch.contiguous_format)
        d_scaled, d_factors = torch.zeros_like(scaled), torch.zeros_like(factors)
        d_first = d_states.new_zeros(ctx.firsts, 2 * size)

        into_cell, keeps = torch.unflatten(d_gates[:, size:], 1, (3, size)), gates.chunk(4, 1)[2]
        d_sums, d_show, d_into_cell, cell_slope, keep, parents = map(
            steps.split, (d_gates, d_gates[:, :size], into_cell, cell_slopes, keeps, steps.parents)
        )
        d_state, d_output, d_cell, d_product, d_factor = map(
            steps.split, (d_states, *d_states.chunk(2, 1), d_scaled, d_factors)
        )
        if mix is not None:
            scales, unmix = steps.split(scale), mix.mT.contiguous()
        d_sums[-1].zero_()
        back = weight.T.contiguous()
        for t in reversed(range(len(steps.sizes))):
            d_cell[t].addcmul_(d_output[t], cell_slope[t])
            d_show[t].mul_(d_output[t])
            d_into_cell[t].mul_(d_cell[t].unsqueeze(1))
            d_cell[t].mul_(keep[t])
            errors = d_sums[t].to(fast)
            if mix is not None:
                by_gate(d_product[t]).copy_(torch.bmm(by_gate(errors), unmix))
                errors = torch.mul(d_product[t], scales[t], out=d_factor[t])
            d_output[t].copy_(errors @ back)
            d_parents = d_state[t - 1] if t else d_first
            d_parents += sum_into(d_state[t], parents[t], len(d_parents))

        old_outputs, errors = old_outputs.to(fast), d_gates.to(fast)
        if mix is None:
            return d_gates, d_first, old_outputs.T @ errors, None, None, None
        d_mix = torch.bmm(by_gate(scaled).contiguous().mT, by_gate(errors))
        return d_gates, d_first, old_outputs.T @ d_factors, d_scaled.mul_(factors), d_mix, None


def _slopes(gates: Tensor, old_cells: Tensor, squashed: Tensor) -> tuple[Tensor, Tensor]:
    """For all steps: each gate sum's effect on the output or cell, and the cell's on the output."""
    times_sigmoid_slope = torch.ops.aten.sigmoid_backward.grad_input
    times_tanh_slope = torch.ops.aten.tanh_backward
    show, write, keep, candidate = gates.chunk(4, 1)
    slopes = torch.empty_like(gates)
    of_show, of_write, of_keep, of_candidate = slopes.chunk(4, 1)
    times_sigmoid_slope(squashed, show, grad_input=of_show)
    times_sigmoid_slope(candidate, write, grad_input=of_write)
    times_sigmoid_slope(old_cells, keep, grad_input=of_keep)
    times_tanh_slope.grad_input(write, candidate, grad_input=of_candidate)
    return slopes, times_tanh_slope(show, squashed)
