# Numbered items have an order.
statuses:
  a.md: conflict
