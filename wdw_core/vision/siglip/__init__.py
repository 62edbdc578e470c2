"""SigLIP 2 (Tschannen et al., 2025), which embeds photos and texts in one space."""
