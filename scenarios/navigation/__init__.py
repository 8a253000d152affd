"""Generated grids, grids typed as ASCII art, and MiniGrid's levels."""
