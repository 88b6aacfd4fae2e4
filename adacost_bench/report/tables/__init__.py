"""The tables of a report. `report.table` renders them."""
