"""What is said: the FIPA-ACL envelope and every content type."""
