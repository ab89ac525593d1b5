package dev.granary.e2e.docs;

import dev.granary.e2e.Apps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown file, named by its path from the root of the repository. */
record Page(String name, String text) {
    static final String README = "README.md";
    static final String INDEX = "docs/README.md";

    private static final Pattern BLOCK = Pattern.compile("(?ms)(?:^<!-- ([^\\n]*) -->\\n)?^ *```(\\w*)\\n(.*?)^ *```$");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
    private static final Pattern LINK = Pattern.compile("]\\(([^)\\s]+)\\)");
    private static final Set<String> OUTPUT = Set.of("text", "json");
    private static final Set<String> NO_COMMANDS = Set.of("", "text", "json", "yaml", "properties", "java");

    /** The README and the index come first, since the other pages use the warehouses that they make. */
    static List<Page> all() throws IOException {
        List<String> names = new ArrayList<>(List.of(README, INDEX, "CONTRIBUTING.md", "CHANGELOG.md"));
        for (String folder : List.of("docs", "examples")) {
            try (Stream<Path> files = Files.walk(Apps.HOME.resolve(folder))) {
                files.map(file -> Apps.HOME.relativize(file).toString())
                        .filter(name -> name.endsWith(".md") && !name.equals(INDEX))
                        .sorted()
                        .forEach(names::add);
            }
        }
        List<Page> pages = new ArrayList<>();
        for (String name : names) {
            pages.add(new Page(name, Files.readString(Apps.HOME.resolve(name))));
        }
        return pages;
    }

    Path file() {
        return Apps.HOME.resolve(name);
    }

    List<Example> examples() {
        List<MatchResult> blocks = BLOCK.matcher(text).results().toList();
        List<Example> examples = new ArrayList<>();
        for (int i = 0; i < blocks.size(); i++) {
            MatchResult block = blocks.get(i);
            if (!NO_COMMANDS.contains(block.group(2))) {
                examples.add(new Example(
                        name + ":" + text.substring(0, block.start(3)).lines().count(),
                        block.group(2),
                        block.group(3),
                        Objects.requireNonNullElse(block.group(1), ""),
                        i + 1 < blocks.size() ? outputIn(blocks.get(i + 1), block) : ""));
            }
        }
        return examples;
    }

    private String outputIn(MatchResult next, MatchResult example) {
        boolean adjacent = text.substring(example.end(), next.start()).isBlank();
        return adjacent && OUTPUT.contains(next.group(2)) ? next.group(3) : "";
    }

    /** The targets of its links, other than those to the web. */
    List<String> links() {
        return LINK.matcher(prose().replaceAll("`[^`\\n]*`", ""))
                .results()
                .map(link -> link.group(1))
                .filter(target -> !target.contains("://"))
                .toList();
    }

    /** As GitHub makes them from headings. */
    List<String> anchors() {
        return HEADING.matcher(prose())
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private String prose() {
        return BLOCK.matcher(text).replaceAll("");
    }
}
