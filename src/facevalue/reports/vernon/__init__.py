"""Vernon et al. (2014), reproduced on the adult faces of One Million Impressions."""

from facevalue.reports.vernon.reproduce import reproduce_vernon

__all__ = ["reproduce_vernon"]
