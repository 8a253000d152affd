"""VirtualHome's tasks: read from a user's copy of the data, and placed afresh in its other flats."""
