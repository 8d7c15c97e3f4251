"""What surrounds every page: menus, access and dress."""
