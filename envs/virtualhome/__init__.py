"""The VirtualHome world: its graph simulator, as the Embodied Agent Interface (EAI) runs it."""
