"""StyleGAN2's latents and directions as `.npy` files, and a check of the whole path."""
