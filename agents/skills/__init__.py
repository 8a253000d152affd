"""Skills: named programs with parameters, which an agent can give as further commands."""
