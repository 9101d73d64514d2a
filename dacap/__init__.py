"""Settings, routes, commands, and what spans both apps."""

import captioning  # noqa: F401  (it keeps the paths of moved modules working)
