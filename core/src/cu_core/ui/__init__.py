"""What tabs and app windows have in common: keys, points, trees as text, images and addresses."""
