package dev.granary.e2e.docs;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.e2e.Apps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DocsLinksTest {
    private final Map<Path, Page> pages;

    DocsLinksTest() throws IOException {
        pages = Page.all().stream().collect(toMap(Page::file, page -> page));
    }

    @Test
    void everyLinkLeadsToAFileAndItsAnchorToAHeading() {
        List<String> broken = new ArrayList<>();
        for (Page page : pages.values()) {
            page.links().stream()
                    .filter(link -> !leadsSomewhere(page, link))
                    .forEach(link -> broken.add(page.name() + ": " + link));
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void theIndexListsEveryPage() {
        Path index = Apps.HOME.resolve(Page.INDEX);
        assertThat(pages.get(index).links().stream().map(index::resolveSibling))
                .containsAll(pages.keySet().stream()
                        .filter(file -> file.startsWith(index.getParent()) && !file.equals(index))
                        .toList());
    }

    private boolean leadsSomewhere(Page page, String link) {
        String[] parts = link.split("#", 2);
        Path file = parts[0].isEmpty()
                ? page.file()
                : page.file().resolveSibling(parts[0]).normalize();
        return parts.length == 1
                ? Files.exists(file)
                : pages.containsKey(file) && pages.get(file).anchors().contains(parts[1]);
    }
}
