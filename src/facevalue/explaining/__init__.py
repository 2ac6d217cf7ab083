"""Why a face makes its impression: in words, as a cartoon, and as a choice among photos."""
