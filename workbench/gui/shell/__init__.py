"""The frame of the main window: its menus, toolbar, docks and workspaces."""
