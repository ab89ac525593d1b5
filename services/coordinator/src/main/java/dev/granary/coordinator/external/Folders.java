package dev.granary.coordinator.external;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Directory;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import java.util.List;
import java.util.function.Function;

/**
 * The directories of one state of the catalog, as an external table's owner may use them.
 *
 * @param staging gives a user's staging area
 */
record Folders(Snapshot snapshot, AllowedFolders allowed, Function<String, Folder> staging, String owner) {
    Folder of(String name, ObjectPrivilege use) {
        Folder folder = of(name, owner);
        if (!name.equals(Directory.STAGING)) {
            new Rights(snapshot, owner).require(Securable.ofDirectory(name), use);
        }
        return folder;
    }

    private Folder of(String name, String user) {
        if (name.equals(Directory.STAGING)) {
            return staging.apply(user);
        }
        Directory directory = snapshot.object(
                        CatalogObject.Namespace.DIRECTORY, Directory.nameOf(name), Directory.class)
                .orElseThrow(() ->
                        new GranaryException(ErrorCode.DIRECTORY_NOT_FOUND, "Directory " + name + " does not exist"));
        return new LocalFolder(name, allowed.resolve(directory));
    }

    /** The external tables whose LOCATION names exactly this file. */
    List<ExternalTable> tablesReading(Folder folder, String file) {
        return snapshot.objects(CatalogObject.Namespace.RELATION, ExternalTable.class)
                .filter(table -> table.locations().stream()
                        .anyMatch(location -> location.file().equals(file)
                                && isSame(
                                        table.directoryOf(location),
                                        table.name().schema(),
                                        folder)))
                .toList();
    }

    private boolean isSame(String directory, String user, Folder folder) {
        try {
            return of(directory, user).identity().equals(folder.identity());
        } catch (GranaryException unusable) {
            return false;
        }
    }
}
