"""From anyone's ratings to a trait model: `ratings` checks them, and `fit` models them."""
