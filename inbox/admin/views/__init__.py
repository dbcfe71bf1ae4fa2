"""The admin's pages. `site.admin_view` has checked the person before any of them runs."""
