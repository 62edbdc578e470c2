"""The model, on arrays only. "The paper" is Luo, Caputo and Ferrari (NIPS 2009). Start with em.py."""
