package dev.granary.e2e.sql;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A file in resources/sql. A statement ends at a semicolon that ends a line, and lines that start with = follow it. */
record SqlFile(String name, List<Case> cases) {
    private static final Pattern CASE =
            Pattern.compile("^(?!--|$)(.*?);\\n((?:=[^\\n]*\\n)*)", Pattern.MULTILINE | Pattern.DOTALL);

    record Case(String sql, String expectations) {
        List<String> marked(String mark) {
            return expectations
                    .lines()
                    .filter(line -> line.startsWith(mark))
                    .map(line -> line.substring(mark.length()))
                    .toList();
        }
    }

    static SqlFile read(Path file) throws IOException {
        List<Case> cases = CASE.matcher(Files.readString(file))
                .results()
                .map(found -> new Case(found.group(1), found.group(2)))
                .toList();
        return new SqlFile(file.getFileName().toString(), cases);
    }

    static List<SqlFile> all() throws IOException {
        List<SqlFile> all = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/sql"))) {
            String wanted = System.getProperty("granary.sql.files", ".*");
            for (Path file : files.filter(path -> path.getFileName().toString().matches("(" + wanted + ")\\.sql"))
                    .sorted()
                    .toList()) {
                all.add(read(file));
            }
        }
        return all;
    }
}
