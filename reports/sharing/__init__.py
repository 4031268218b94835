"""Reports that leave the screen: frozen records, print, one HTML file, and workbooks."""
