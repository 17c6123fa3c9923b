"""The methods that UCL is only compared with. Import them from `ucl`."""
