"""`cu watch`: a page on loopback that shows what agents are doing, and lets a person take over."""
