openapi: 3.1.0
info:
  title: Granary
  version: v1
  description: Runs SQL and loads files. docs/rest.md explains sessions, retries and limits.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security:
  - basic: []
  - bearer: []
paths:
  /v1/sql:
    post:
      operationId: runSql
      summary: Run a statement or a script
      description: >-
        A request is one SQL session: committed at its end, and rolled back to its last commit on an error.
        Results stream, so a response with status 200 can still end with `error`.
      parameters:
        - $ref: '#/components/parameters/Session'
        - $ref: '#/components/parameters/IdempotencyKey'
        - name: spreadsheet
          in: query
          description: In CSV, put ' before text that a spreadsheet would run as a formula.
          schema: {type: boolean, default: false}
      requestBody:
        required: true
        description: At most 16 MiB.
        content:
          text/plain:
            schema: {type: string}
            example: SELECT 1.01 n FROM dual
          application/json:
            schema: {$ref: '#/components/schemas/SqlRequest'}
            example:
              sql: SELECT :price * 2 total, :since + 1 next_day FROM dual
              params: [19.99, {date: '2024-01-31'}]
      responses:
        '200':
          description: A result for each statement. CSV and Arrow take one statement, and break off on a late error.
          headers:
            Granary-Replayed: {$ref: '#/components/headers/Replayed'}
            Granary-Rows-Affected:
              description: With CSV and Arrow; a trailer if the result is over 256 KiB.
              schema: {type: integer, format: int64}
            Granary-Stats:
              description: With CSV and Arrow, the Stats object as JSON; a trailer if the result is over 256 KiB.
              schema: {type: string}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Response'}
              example:
                results:
                  - columns: [{name: 'N', type: NUMBER}]
                    rows: [[1.01]]
                    rowsAffected: 0
                    stats: {elapsedMs: 1, partitionsScanned: 0, partitionsTotal: 0, bytesEligible: 0,
                            bytesSkipped: 0, bytesReturned: 0, rewrittenWith: []}
                committed: true
            text/csv:
              schema: {type: string}
              example: "N\n1.01\n"
            application/vnd.apache.arrow.stream:
              schema: {type: string, format: binary}
        default: {$ref: '#/components/responses/Failure'}
  /v1/tables/{table}/load:
    post:
      operationId: loadFile
      summary: Load a CSV or Parquet file, all or nothing
      parameters:
        - {name: table, in: path, required: true, description: Written as in SQL., schema: {type: string}, example: sales}
        - $ref: '#/components/parameters/Session'
        - $ref: '#/components/parameters/IdempotencyKey'
        - {name: file, in: query, description: What error messages call the file., schema: {type: string}}
        - {name: header, in: query, description: Whether the first record names the columns., schema: {type: boolean, default: true}}
        - {name: skip, in: query, description: Lines to pass over before the first record; the header is looked for if absent., schema: {type: integer}}
        - {name: delimiter, in: query, description: One character or `tab`; taken from the first record if absent., schema: {type: string}}
        - {name: encoding, in: query, description: The file's character set., schema: {type: string, default: UTF-8}}
        - {name: dateFormat, in: query, description: An Oracle format model; the common spellings are read if absent., schema: {type: string}}
        - {name: decimal, in: query, description: The decimal separator; taken from the file if absent., schema: {type: string, enum: ['.', ',']}}
        - {name: thousands, in: query, description: The sign that groups digits., schema: {type: string, enum: ['.', ',']}}
        - {name: trim, in: query, description: Whether unquoted fields lose the blanks around them., schema: {type: boolean, default: false}}
        - {name: ignore, in: query, description: 'Columns of the file to leave out, with commas between them.', schema: {type: string}}
        - {name: emptyRows, in: query, description: What becomes of records of delimiters alone., schema: {type: string, enum: [skip, keep], default: skip}}
        - {name: totals, in: query, description: What becomes of a last row of totals; an error if absent., schema: {type: string, enum: [skip, keep]}}
        - {name: 'null', in: query, description: An unquoted field that stands for NULL., schema: {type: string}}
        - {name: round, in: query, description: Whether values may be rounded to their columns., schema: {type: boolean, default: false}}
      requestBody:
        required: true
        description: The file itself, of any size. It may be compressed with gzip.
        content:
          text/csv:
            schema: {type: string}
            example: "id,amount\n1,19.99\n"
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        '200':
          description: One result, whose rowsAffected counts the rows.
          headers:
            Granary-Replayed: {$ref: '#/components/headers/Replayed'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Response'}
        default: {$ref: '#/components/responses/Failure'}
  /v1/preview:
    post:
      operationId: previewFile
      summary: Show the columns and first 100 rows of a Parquet file, and keep nothing
      requestBody:
        required: true
        description: The file, or its start followed by its footer. Up to 64 MiB.
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        '200':
          description: Rows come only from the row groups that were sent whole.
          content:
            application/json:
              schema:
                type: object
                properties:
                  columns:
                    type: array
                    items: {type: object, properties: {name: {type: string}, type: {type: string}}}
                  rows:
                    type: array
                    description: Each value is text of up to 1,000 characters, or null.
                    items: {type: array, items: {}}
        default: {$ref: '#/components/responses/Failure'}
  /v1/staging:
    get:
      operationId: listStagedFiles
      summary: List the files of the directory STAGING, by name
      responses:
        '200':
          description: Every staged file.
          content:
            application/json:
              schema:
                type: object
                required: [files]
                properties:
                  files: {type: array, items: {$ref: '#/components/schemas/StagedFile'}}
        default: {$ref: '#/components/responses/Failure'}
  /v1/staging/{name}:
    parameters:
      - {name: name, in: path, required: true, description: 'Up to 200 bytes, with no slash and no dot at the start.', schema: {type: string}, example: jan.csv}
    put:
      operationId: putStagedFile
      summary: Store a file whole, in place of any other of its name
      requestBody:
        required: true
        description: The file itself, of up to 16 GiB unless granary.staging.max-file-size says otherwise.
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        '200':
          description: The file is committed.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/StagedFile'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: getStagedFile
      summary: Download a staged file
      responses:
        '200':
          description: One version of the file.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: deleteStagedFile
      summary: Delete a staged file
      responses:
        '204': {description: The file is gone.}
        default: {$ref: '#/components/responses/Failure'}
  /v1/sessions:
    post:
      operationId: openSession
      summary: Open a session that spans requests
      responses:
        '201':
          description: Send the id as Granary-Session.
          content:
            application/json:
              schema:
                type: object
                required: [session, idleTimeoutSeconds]
                properties:
                  session: {type: string}
                  idleTimeoutSeconds: {type: integer}
              example: {session: 5f0c2a7e9b3d41c68e1a7d0b4c9f2e63, idleTimeoutSeconds: 1800}
        default: {$ref: '#/components/responses/Failure'}
  /v1/sessions/{id}:
    delete:
      operationId: closeSession
      summary: Cancel a session's request, roll it back and close it
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '204': {description: The session is closed.}
        default: {$ref: '#/components/responses/Failure'}
  /v1/tokens:
    post:
      operationId: issueToken
      summary: Trade a password for a bearer token
      security:
        - basic: []
      responses:
        '200':
          description: The token ends early if the password changes or the coordinator restarts.
          content:
            application/json:
              schema:
                type: object
                required: [token, expiresInSeconds]
                properties:
                  token: {type: string}
                  expiresInSeconds: {type: integer}
        default: {$ref: '#/components/responses/Failure'}
  /v1/api-tokens/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    put:
      operationId: createApiToken
      summary: Make a long-lived bearer token for the caller
      description: It needs a password or an OIDC token, and ends early if the user's password is set.
      parameters:
        - {name: days, in: query, schema: {type: integer, minimum: 1, maximum: 3650, default: 90}}
      responses:
        '201':
          description: The token, which cannot be shown again.
          content:
            application/json:
              schema:
                type: object
                required: [token, expires]
                properties:
                  token: {type: string}
                  expires: {type: string, format: date-time}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: deleteApiToken
      summary: End one of the caller's tokens
      responses:
        '204': {description: The token no longer works.}
        default: {$ref: '#/components/responses/Failure'}
  /v1/storage:
    get:
      operationId: describeStorage
      summary: Show the cells, and how safe the segments are
      responses:
        '200': {$ref: '#/components/responses/Storage'}
        default: {$ref: '#/components/responses/Failure'}
  /v1/storage/redundancy/{level}:
    post:
      operationId: setRedundancy
      summary: Keep 1, 2 or 3 copies of every segment
      parameters:
        - {name: level, in: path, required: true, schema: {type: string, enum: [external, normal, high]}}
      responses:
        '202': {$ref: '#/components/responses/Storage'}
        default: {$ref: '#/components/responses/Failure'}
  /v1/storage/cells/{id}/drain:
    post:
      operationId: drainCell
      summary: Move every copy off a cell, and then drop it
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '202': {$ref: '#/components/responses/Storage'}
        default: {$ref: '#/components/responses/Failure'}
  /v1/storage/cells/{id}/undrain:
    post:
      operationId: undrainCell
      summary: Call off a drain that has not finished
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '202': {$ref: '#/components/responses/Storage'}
        default: {$ref: '#/components/responses/Failure'}
  /v1/snapshots:
    post:
      operationId: takeSnapshot
      summary: Hold the warehouse's present state, for another engine to read
      responses:
        '201':
          description: Its id, scn and expiry
          content:
            application/json: {schema: {type: object}}
        default: {$ref: '#/components/responses/Failure'}
  /v1/snapshots/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    delete:
      operationId: releaseSnapshot
      summary: Release a snapshot and its files
      responses:
        '204':
          description: Released
        default: {$ref: '#/components/responses/Failure'}
  /v1/snapshots/{id}/tables:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: listTables
      summary: List the tables and views that the caller may read
      responses:
        '200':
          description: The schema and name of each
          content:
            application/json: {schema: {type: object}}
        default: {$ref: '#/components/responses/Failure'}
  /v1/snapshots/{id}/columns:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: describeTable
      summary: Describe a table or view, whose name may be in any case
      parameters:
        - {name: schema, in: query, required: true, schema: {type: string}}
        - {name: table, in: query, required: true, schema: {type: string}}
      responses:
        '200':
          description: Its exact name, its columns and any statistics
          content:
            application/json: {schema: {type: object}}
        default: {$ref: '#/components/responses/Failure'}
  /v1/snapshots/{id}/splits:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    post:
      operationId: splitQuery
      summary: Cut a query into splits, with tickets to read them from the cells
      parameters:
        - {name: limit, in: query, description: The most rows of each split, schema: {type: integer, minimum: 0}}
      requestBody: {required: true, content: {text/plain: {schema: {type: string}}}}
      responses:
        '200':
          description: The splits, or null if the query needs the coordinator
          content:
            application/json: {schema: {type: object}}
        default: {$ref: '#/components/responses/Failure'}
  /v1/snapshots/{id}/rows:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    post:
      operationId: readSnapshot
      summary: Run a query on the snapshot
      requestBody: {required: true, content: {text/plain: {schema: {type: string}}}}
      responses:
        '200':
          description: Its rows
          content:
            application/vnd.apache.arrow.stream: {}
        default: {$ref: '#/components/responses/Failure'}
  /v1/storage/scrub:
    post:
      operationId: scrub
      summary: Check every copy against its checksum now
      responses:
        '202': {$ref: '#/components/responses/Storage'}
        default: {$ref: '#/components/responses/Failure'}
  /v1/jobs/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$'}}
    put:
      operationId: startJob
      summary: Start or resume a job of the backup service, unless it is running or has ended
      parameters:
        - {name: waitMillis, in: query, schema: {type: integer, minimum: 0, maximum: 10000}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [kind]
              additionalProperties: true
              properties:
                kind: {type: string, enum: [backup, prune, verify, restore, export, import, archive, recover]}
      responses:
        '200': {$ref: '#/components/responses/Job'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: findJob
      summary: Show how a job stands
      responses:
        '200': {$ref: '#/components/responses/Job'}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: cancelJob
      summary: Cancel a job
      responses:
        '200': {$ref: '#/components/responses/Job'}
        default: {$ref: '#/components/responses/Failure'}
  /v1/backups:
    get:
      operationId: listBackups
      summary: List a repository's backups
      parameters:
        - {name: repository, in: query, required: true, schema: {type: string}}
      responses:
        '200':
          description: The complete backups, oldest first, and any damage that was met
          content:
            application/json:
              schema: {type: object}
        default: {$ref: '#/components/responses/Failure'}
  /v1/guard:
    get:
      operationId: describeGuard
      summary: This site's Data Guard role, and the other sites as it last heard them
      responses:
        '200': {$ref: '#/components/responses/Guard'}
        default: {$ref: '#/components/responses/Failure'}
  /v1/guard/{command}:
    post:
      operationId: commandGuard
      summary: Change the Data Guard configuration or a role
      parameters:
        - name: command
          in: path
          required: true
          schema: {type: string, enum: [join, protect, edit, remove, switchover, failover, reinstate, discard, isolate]}
      requestBody:
        description: Switchover and reinstate take no fields. A field of protect or edit that is left out stays as it is.
        content:
          application/json:
            examples:
              join:
                value: {name: west, url: 'http://west:8080', applyDelayMillis: 0, primaryName: east, primaryUrl: 'http://east:8080', primaryAddress: 'east:7500'}
              protect: {value: {target: west, protection: MAXIMUM_AVAILABILITY, automatic: true, force: false}}
              edit: {value: {name: west, address: 'west:7500', url: 'http://west:8080', applyDelayMillis: 60000}}
              remove: {value: {name: west, force: false}}
              discard: {value: {commits: 3}}
              isolate: {value: {millis: 10000}}
              failover: {value: {acceptDataLoss: true}}
      responses:
        '200': {$ref: '#/components/responses/Guard'}
        default: {$ref: '#/components/responses/Failure'}
  /v1/guard/observe:
    post:
      operationId: observeGuard
      summary: For the observer alone. It takes a verdict, and answers with the site's report
      responses:
        '200': {description: The site's report.}
        default: {$ref: '#/components/responses/Failure'}
  /v1/guard/set-aside:
    get:
      operationId: listSetAside
      summary: The commits that only this site had when it was replaced as the primary
      responses:
        '200': {description: The commits and their files.}
        default: {$ref: '#/components/responses/Failure'}
  /v1/guard/set-aside/{segment}:
    get:
      operationId: getSetAside
      summary: A Parquet file of one of those commits
      parameters:
        - {name: segment, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: The file.}
        default: {$ref: '#/components/responses/Failure'}
components:
  securitySchemes:
    basic: {type: http, scheme: basic}
    bearer: {type: http, scheme: bearer}
  parameters:
    Session:
      name: Granary-Session
      in: header
      description: Runs the request in this session, and commits only on COMMIT or DDL.
      schema: {type: string}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: Repeating the request with this key makes its writes once.
      schema: {type: string, minLength: 1, maxLength: 255}
  headers:
    Replayed:
      description: Present when an earlier try with this Idempotency-Key had already taken effect.
      schema: {type: boolean}
  responses:
    Job:
      description: How the job stands
      content:
        application/json:
          schema:
            type: object
            properties:
              name: {type: string}
              kind: {type: string}
              state: {type: string, enum: [RUNNING, INTERRUPTED, SUCCEEDED, FAILED]}
              step: {type: string}
              bytesDone: {type: integer}
              bytesTotal: {type: integer}
              result: {type: object}
              failure: {type: object, properties: {code: {type: string}, message: {type: string}}}
    Guard:
      description: How things stand now.
      content:
        application/json:
          example:
            name: east
            role: PRIMARY
            epoch: 1
            primary: east
            terms: {target: west, protection: MAXIMUM_AVAILABILITY, automatic: false}
            inSync: true
            setAsideCommits: 0
    Storage:
      description: How things stand now. Copies are made and moved in the background.
      content:
        application/json:
          example:
            redundancy: NORMAL
            segments: 8
            unavailable: 0
            atRisk: 0
            pending: 0
            scrubbing: false
            cells:
              - {id: a-1, failureGroup: a-1, state: ACTIVE, up: true, copies: 8, bytes: 4096, damagedCopies: 0}
              - {id: b-1, failureGroup: b-1, state: ACTIVE, up: true, copies: 8, bytes: 4096, damagedCopies: 0}
    Failure:
      description: 4xx is the caller's error, and 5xx the server's.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Response'}
          example:
            results: []
            committed: false
            error: {code: DIVISION_BY_ZERO, oracleCode: 1476, message: Division by zero, line: 1, column: 9}
  schemas:
    StagedFile:
      type: object
      required: [name, bytes, sha256, uploaded]
      properties:
        name: {type: string}
        bytes: {type: integer, format: int64}
        sha256: {type: string}
        uploaded: {type: string, format: date-time}
    SqlRequest:
      type: object
      required: [sql]
      additionalProperties: false
      properties:
        sql: {type: string}
        params:
          type: array
          description: For ? and :name, in order of first appearance. With them, the SQL is one statement.
          items: {$ref: '#/components/schemas/Parameter'}
    Parameter:
      oneOf:
        - {type: [number, string, boolean, 'null'], description: Numbers are exact to 38 digits.}
        - {type: object, required: [date], properties: {date: {type: string, description: ISO 8601 without a zone.}}}
        - {type: object, required: [double], properties: {double: {type: [number, string]}}}
        - {type: object, required: [raw], properties: {raw: {type: string, description: Hexadecimal.}}}
    Response:
      type: object
      required: [results, committed]
      properties:
        results: {type: array, items: {$ref: '#/components/schemas/Result'}}
        committed: {type: boolean, description: There was no error and the session holds no uncommitted writes.}
        error: {$ref: '#/components/schemas/Error'}
    Result:
      type: object
      required: [columns, rows]
      properties:
        columns:
          type: array
          items:
            type: object
            required: [name, type]
            properties:
              name: {type: string}
              type: {type: string, description: As it is written in SQL.}
        rows:
          type: [array, 'null']
          description: Null only for a large query that a retry did not run again.
          items: {type: array, items: {type: [number, string, boolean, 'null']}}
        rowsAffected: {type: integer, format: int64}
        notes: {type: array, items: {type: string}, description: What a load learned from its file and what a load or a training passed over.}
        stats: {$ref: '#/components/schemas/Stats'}
        incomplete: {type: boolean, description: An error cut the rows short.}
    Stats:
      type: object
      required: [elapsedMs, partitionsScanned, partitionsTotal, bytesEligible, bytesSkipped, bytesReturned, rewrittenWith]
      properties:
        elapsedMs: {type: integer, format: int64}
        partitionsScanned: {type: integer, format: int64}
        partitionsTotal: {type: integer, format: int64}
        bytesEligible: {type: integer, format: int64, description: The size of the segments in the scanned partitions.}
        bytesSkipped: {type: integer, format: int64, description: The part of those that storage indexes ruled out.}
        bytesReturned: {type: integer, format: int64, description: What the cells sent to the coordinator.}
        rewrittenWith: {type: array, items: {type: string}}
    Error:
      type: object
      required: [code, message]
      properties:
        code: {type: string, description: A name that never changes.}
        oracleCode: {type: integer, description: The matching ORA- number.}
        message: {type: string}
        line: {type: integer}
        column: {type: integer}
