"""The window's furniture: menus, toolbar, docks and their arrangement."""
