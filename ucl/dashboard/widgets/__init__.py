"""What a page script is made of: panels, controls and sliders."""
