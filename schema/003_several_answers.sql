-- An earlier parser missed some of the statements that admit several answers, so the next collection parses them again.
INSERT OR REPLACE INTO meta SELECT 'needs_reparse', 'yes' WHERE EXISTS (SELECT 1 FROM pages);
