"""What runs beside the solver's step, on its device. Only this folder of `watching` uses Warp."""
