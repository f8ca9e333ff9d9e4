"""Each command's examples, as --help and docs/reference/commands.md show them.

tests/cli/test_examples.py runs them. JOB, MODEL, OTHER, REGION and ID stand for ids.
"""

from inspect import cleandoc

EXAMPLES = {
    "demo": """
        viewcone demo
        viewcone demo --keep town
    """,
    "label": """
        viewcone label unsorted
        viewcone label unsorted --out proposals --no-deep
    """,
    "commons": """
        viewcone commons downloads --contact you@example.org --photos 30
        # Download from a wiki of your own.
        viewcone commons downloads --contact you@example.org \\
            --commons-api https://photos.example.org/w/api.php \\
            --wikidata-api https://data.example.org/w/api.php
    """,
    "ingest": """
        # Each folder in photos is named after its landmark.
        viewcone ingest photos --dry-run
        viewcone ingest photos
        # Add a loose photo, and take it back.
        viewcone ingest query.jpg --landmark "Town Hall"
        viewcone ingest --undo last
        # Read a table that has its own headings, grid and encoding.
        viewcone ingest survey.csv --column landmark=Byggnad --crs EPSG:3006 --encoding cp1252
        # Follow the folder, even if much of it was deleted.
        viewcone ingest photos --sync --force
        # Bring back the photos that were removed from the catalogue.
        viewcone ingest photos --restore
    """,
    "train": """
        viewcone train
        viewcone train --full --no-deep --detach
        # Build a model to compare with the published one.
        viewcone train --method paper --seed 1 --no-publish
        # Without access to Hugging Face, give a folder that holds model.safetensors.
        viewcone train --deep --weights dinov2
    """,
    "recognize": """
        viewcone recognize query.jpg
        viewcone recognize query.jpg --lat 59.3275 --lon 18.0543 --accuracy 10 --heading 270
        viewcone recognize query.jpg --model MODEL --no-context --language fr --json
        viewcone recognize query.jpg --explain evidence
        viewcone recognize unsorted --csv answers.csv --geojson answers.geojson
        # Write sidecars for a photo manager. A later run skips the photos that are done.
        viewcone recognize unsorted --xmp --skip-done
        viewcone recognize query.jpg --xmp-short
        # Read a table that has its own headings, grid and encoding.
        viewcone recognize survey.csv --column id=Nummer --crs EPSG:3006 --encoding cp1252
    """,
    "evaluate": """
        viewcone evaluate test-photos --pictures charts --csv answers.csv
        viewcone evaluate test-photos --model MODEL --no-context
        # Find weak landmarks without a test set.
        viewcone evaluate --holdout --split-shoots
    """,
    "audit": """
        viewcone audit --out review
        viewcone audit --pairs --dismissed
    """,
    "audit show": """
        viewcone audit show --dismissed --out review
        viewcone audit show --pairs
    """,
    "audit apply": "viewcone audit apply audit/fixes.csv",
    "audit dismiss": "viewcone audit dismiss front.jpg",
    "checks": "viewcone checks",
    "checks list": "viewcone checks list --json",
    "checks add": """
        viewcone checks add test-photos
        viewcone checks add query.jpg --landmark "Town Hall"
    """,
    "checks remove": "viewcone checks remove check.jpg",
    "checks clear": "viewcone checks clear",
    "inbox": "viewcone inbox",
    "inbox list": "viewcone inbox list --json",
    "inbox save": """
        viewcone inbox save waiting
        viewcone inbox save waiting ID
    """,
    "inbox accept": 'viewcone inbox accept ID --as check --landmark "Town Hall"',
    "inbox reject": "viewcone inbox reject ID",
    "field": """
        viewcone field
        viewcone field --weeks 12 --limit 10
    """,
    "coverage": """
        viewcone coverage --limit 20 --gpx walk.gpx
        viewcone coverage "Town Hall"
    """,
    "inspect": "viewcone inspect query.jpg unsorted",
    "landmarks": "viewcone landmarks --search hall",
    "landmarks list": "viewcone landmarks list --offset 20 --limit 20",
    "landmarks rename": 'viewcone landmarks rename "Town Hall" "City Hall"',
    "landmarks merge": 'viewcone landmarks merge "Clock Tower" "Town Hall"',
    "landmarks place": """
        viewcone landmarks place "Town Hall" --lat 59.3275 --lon 18.0543
        viewcone landmarks place "Town Hall" --clear
    """,
    "landmarks describe": """
        viewcone landmarks describe "Town Hall" built=1923 "name:fr=Hôtel de ville"
        # Delete a field.
        viewcone landmarks describe "Town Hall" built=
    """,
    "landmarks fields": "viewcone landmarks fields",
    "landmarks publish": "viewcone landmarks publish city",
    "landmarks unpublish": "viewcone landmarks unpublish city",
    "landmarks remove": 'viewcone landmarks remove "Clock Tower"',
    "landmarks import": """
        viewcone landmarks import landmarks.geojson --dry-run
        viewcone landmarks import register.csv --column name=Titel --crs EPSG:3006 --encoding cp1252
    """,
    "landmarks language": """
        viewcone landmarks language sv
        viewcone landmarks language
    """,
    "landmarks export": """
        viewcone landmarks export landmarks.csv
        viewcone landmarks export landmarks.geojson
    """,
    "photos": 'viewcone photos --landmark "Town Hall"',
    "photos list": "viewcone photos list --landmark _unknown --json",
    "photos move": 'viewcone photos move front.jpg --to "Clock Tower"',
    "photos remove": "viewcone photos remove front.jpg side.jpg",
    "photos credit": """
        viewcone photos credit front.jpg --author "City Museum" --licence "CC BY 4.0" --show
        viewcone photos credit side.jpg --hide
    """,
    "photos erase": """
        viewcone photos erase --author "City Museum" --dry-run
        viewcone photos erase front.jpg
    """,
    "regions list": "viewcone regions list front.jpg",
    "regions add": """
        viewcone regions add front.jpg --box 150,100,80,90 --part Portal --field name:fr=Portail
        viewcone regions add front.jpg --polygon "10,10 90,10 50,70" --ignore
        viewcone regions add front.jpg --box 20,180,40,60 --blur
        # The portal was carried to a photo that does not show it.
        viewcone regions add side.jpg --part Portal --absent
    """,
    "regions describe": """
        viewcone regions describe front.jpg REGION --name "West portal" --field carved=1420
    """,
    "regions remove": "viewcone regions remove front.jpg REGION",
    "models": "viewcone models",
    "models list": "viewcone models list --json",
    "models compare": """
        viewcone models compare MODEL
        viewcone models compare MODEL OTHER
    """,
    "models publish": "viewcone models publish MODEL",
    "models rollback": "viewcone models rollback",
    "models export": "viewcone models export pack --only city=Stockholm --language fr",
    "jobs": "viewcone jobs",
    "jobs list": "viewcone jobs list --limit 5",
    "jobs show": "viewcone jobs show JOB",
    "jobs wait": "viewcone jobs wait JOB",
    "jobs cancel": "viewcone jobs cancel JOB",
    "jobs retry": "viewcone jobs retry JOB",
    "store check": "viewcone store check",
    "store reclaim": """
        viewcone store reclaim
        viewcone store reclaim --keep-models 0
    """,
    "store export": "viewcone store export backup",
    "store import": "VIEWCONE_STORE=restored viewcone store import backup",
    "serve": """
        viewcone serve
        # A phone gives its position only to a page that came over HTTPS.
        viewcone serve --host 0.0.0.0 --port 8443 --tls-cert cert.pem --tls-key key.pem
    """,
    "keys": "viewcone keys",
    "keys list": "viewcone keys list --json",
    "keys add": """
        viewcone keys add "Stockholm curator" --admin --only city=Stockholm
        viewcone keys add "Trail app" --offline --strictness 3
        # All of a backend's requests come from one address.
        viewcone keys add Backend --per-minute 6000 --per-address 6000
    """,
    "keys offline": """
        viewcone keys offline "Guide app"
        viewcone keys offline "Guide app" --off
    """,
    "keys revoke": 'viewcone keys revoke "Guide app"',
    "worker": """
        viewcone worker
        viewcone worker --queues recognize --concurrency 4
        # This suits a container's health check.
        viewcone worker --check
    """,
}


def examples_of(command: str) -> list[str]:
    """The lines of shell, comments included, for a command such as "photos move"."""
    return cleandoc(EXAMPLES.get(command, "")).rstrip().splitlines()
