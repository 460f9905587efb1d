"""Where events come from: outside formats, the three log views and the simulator."""
