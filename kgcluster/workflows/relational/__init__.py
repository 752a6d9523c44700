"""From a graph to the attributes and relations that HRM and IHRM model."""
