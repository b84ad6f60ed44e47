"""How other processes start the browser service and talk to it."""
