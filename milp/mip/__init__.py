"""Integer programs: the solver-neutral model, formulations, back ends, the cutting-plane loop."""
