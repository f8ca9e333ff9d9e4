"""The χ² kernel, Σ 2xy / (x + y), as a dot product (Vedaldi and Zisserman, 2012).

scikit-learn has the same map, but a query should not have to import it.
"""

import numpy as np

MAP_WIDTH = 3
_INTERVAL = 0.5  # between the samples of the kernel's spectrum; their choice for three values


def chi2_map(frequencies: np.ndarray) -> np.ndarray:
    """(..., 3) float32 features for each bin of a histogram. An empty bin maps to zeros."""
    features = np.zeros((*frequencies.shape, MAP_WIDTH), np.float32)
    filled = frequencies > 0
    values = frequencies[filled]
    level, phase = np.sqrt(_INTERVAL * values), _INTERVAL * np.log(values)
    swing = level * float(np.sqrt(2 / np.cosh(np.pi * _INTERVAL)))
    features[filled] = np.column_stack([level, swing * np.cos(phase), swing * np.sin(phase)])
    return features
