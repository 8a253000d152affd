"""The household world: homes with rooms, furniture, and items to fetch, slice and treat with appliances."""
