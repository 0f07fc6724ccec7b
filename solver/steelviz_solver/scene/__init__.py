"""The methods by which users build and edit a scene."""
