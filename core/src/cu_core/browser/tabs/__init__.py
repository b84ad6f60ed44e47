"""Who may use which tab: leases, and the check that a page's site is approved."""
